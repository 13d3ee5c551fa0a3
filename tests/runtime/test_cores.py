import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest
import torch

from dmsc_core.errors import DmscWarning
from dmsc_core.ratings import fedar_graph
from dmsc_core.runtime.cores import infer
from dmsc_core.runtime.weights import best_device

CPU = torch.device("cpu")


@pytest.fixture(autouse=True)
def two_threads():
    before, cores = torch.get_num_threads(), pa.cpu_count()
    pa.set_cpu_count(2)
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)
    pa.set_cpu_count(cores)


def test_batches_run_side_by_side_on_a_core_each_and_come_back_in_order():
    both = threading.Barrier(2, timeout=60)

    def work(number):
        both.wait()
        return number, torch.get_num_threads(), torch.is_inference_mode_enabled()

    assert list(infer(work, range(6), CPU)) == [(number, 1, True) for number in range(6)]


def test_an_error_reaches_the_caller_and_the_thread_setting_is_left_as_it_was():
    with pytest.raises(ZeroDivisionError):
        list(infer(lambda number: 1 / number, [1, 0, 2], CPU))
    with ThreadPoolExecutor() as later:
        assert later.submit(torch.get_num_threads).result() == torch.get_num_threads() == 2


def test_results_do_not_depend_on_the_number_of_threads(hotels, terms_model, sample):
    assert len(fedar_graph.batches(np.array([len(text) for text in sample.texts[:60]]))) > 2

    def results():
        return hotels.read(sample.texts[:60]), terms_model.read(sample.texts[:10]).table

    analysis, terms = results()
    torch.set_num_threads(1)
    pa.set_cpu_count(1)
    same_analysis, same_terms = results()
    assert np.array_equal(analysis.words.attention, same_analysis.words.attention)
    assert np.allclose(analysis.probabilities, same_analysis.probabilities, atol=1e-5)
    assert len(terms) > 20
    assert terms.equals(same_terms)


def test_a_gpu_that_cannot_be_used_gives_the_cpu_and_a_note(monkeypatch):
    def too_old(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nCompile with more")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", too_old)
    with pytest.warns(DmscWarning, match=r"no kernel image is available\), so the CPU is"):
        assert best_device.__wrapped__().type == "cpu"
