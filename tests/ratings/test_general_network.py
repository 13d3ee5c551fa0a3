import math

import numpy as np
import pytest
import torch
from hypothesis import given, seed
from hypothesis import strategies as st
from makers import WORDS, tiny_tokenizer

from dmsc_core.ratings.general_network import (
    EncodedPassages,
    General,
    GeneralConfig,
    Queries,
    shares,
    strongest,
)
from dmsc_core.ratings.general_reader import Reader
from dmsc_core.ratings.passages import LONGEST, split
from dmsc_core.runtime.bert import Bert, BertShape
from dmsc_core.text import tokenize
from dmsc_core.training.loop import Schedule, fit
from recipes.aspect_data import Domain, parse_line, written
from recipes.aspect_objective import AspectObjective, passage_kinds
from recipes.censuses import parse_review, written_reviews
from recipes.contrasts import TEXTS_A_CLAIM, ContrastObjective, written_subjects
from recipes.general import start_projections
from recipes.general_task import GeneralTask
from recipes.statement_objective import TEMPERATURE, contrastive_loss
from recipes.tuning import Tuner
from recipes.vocabulary import as_bert


@torch.no_grad()
def test_the_mention_logit_and_both_attentions_by_hand():
    network = General(GeneralConfig(key_dim=2, hidden_dim=1), Bert(BertShape(4, 2, 1, 1)))
    network.mix.copy_(torch.tensor([math.log(3), math.log(2), 1.0, 2.0, -4.0]) / 10)
    for layer in (network.salience, network.deliberate):
        layer.weight.zero_()
        layer.bias.zero_()
    x, y = [1.0, 0.0], [0.0, 1.0]
    states = torch.tensor([[[1.0] * 8, [6.0] * 8, [99.0] * 8]])
    text = EncodedPassages(torch.tensor([[0.6, 0.8]]), torch.tensor([[x, y, x]]), states)
    name = Queries(torch.tensor([x]), torch.tensor([x]), torch.tensor([[y, [-1.0, 0.0]]]))
    mask = torch.tensor([[True, True, False]])

    seen = network(text, torch.tensor([[x, y, [0.0, 0.0]]]), mask, name)

    # The first word matches by key (log 3), the second by spelling (log 2); one name word of two.
    assert seen.global_attention[0, 0].tolist() == pytest.approx([0.6, 0.4, 0])
    assert seen.deliberate_attention[0, 0].tolist() == pytest.approx([0.5, 0.5, 0])
    assert seen.summary[0, 0, 0].item() == pytest.approx(3.0 + 3.5)
    relevance = 0.6 * math.log(3) + 0.4 * math.log(2)
    assert seen.mention.item() == pytest.approx(relevance + 0.6 + 2 * 0.5 - 4, abs=1e-5)


def test_a_text_is_its_strongest_sentence_and_attention_goes_by_squared_chances():
    logits, text = torch.tensor([[0.8], [0.4], [0.1]]).logit(), torch.tensor([0, 0, 1])
    assert strongest(logits, text).sigmoid().flatten().tolist() == pytest.approx([0.8, 0.1])
    assert shares(logits, text).flatten().tolist() == pytest.approx([0.8, 0.2, 1])


@torch.no_grad()
def test_our_bert_gives_what_transformers_gives():
    from transformers import BertConfig, BertModel

    sizes = {"num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.5}
    theirs = BertModel(
        BertConfig(vocab_size=9, hidden_size=8, intermediate_size=32, **sizes)
    ).eval()
    ours = as_bert(theirs, [0, 3, 5, 8])
    mask = torch.tensor([[True, True, True], [True, True, False]])
    found = ours(ours.embed(torch.tensor([[1, 2, 3], [3, 1, 0]])), mask)
    wanted = theirs(torch.tensor([[3, 5, 8], [8, 3, 0]]), mask).last_hidden_state
    assert torch.allclose(found[mask], wanted[mask], atol=1e-5)


def test_sentences_keep_their_offsets():
    found = split(["Good sound!  Bad\nbattery", "Ok"])
    assert found.strings == ["Good sound!", "Bad", "battery", "Ok"]
    assert (found.row.tolist(), found.start.tolist()) == ([0, 0, 0, 1], [0, 13, 17, 0])


@seed(0)
@given(
    st.lists(st.tuples(st.sampled_from(["a ", "b. ", "?", "ö\n"]), st.integers(1, 150)), min_size=1)
)
def test_no_token_is_lost_and_no_sentence_is_too_long(runs):
    texts = ["".join(word * count for word, count in runs), "end"]
    found = split(texts)
    sizes = np.diff(found.tokens.bounds)
    assert 1 <= sizes.min() <= sizes.max() <= LONGEST
    assert np.repeat(found.row, sizes).tolist() == tokenize(texts).text.tolist()


def tiny_tuner():
    torch.manual_seed(0)
    encoder = Bert(BertShape(len(WORDS.split()), 8, 2, 2))
    encoder.embedding.weight.data.normal_()
    network = General(GeneralConfig(4, 3, statements=True), encoder)
    return Tuner(Reader(network, tiny_tokenizer()), frozen_layers=1)


@torch.no_grad()
def test_passages_that_share_a_row_in_training_do_not_see_each_other():
    tuner = tiny_tuner()
    tuner.network.eval()
    names = ["good room", "bad", "the food was very bad"]
    alone = torch.cat([tuner.ask([name]).embedding for name in names])
    assert torch.allclose(tuner.ask(names).embedding, alone, atol=0.02)


def test_the_contrastive_loss_by_hand():
    vectors = torch.tensor([[1.0, 0.0], [0.6, 0.8], [0.8, 0.6]])
    keys = [frozenset("a"), frozenset("a"), frozenset()]
    margins = torch.tensor([0.8 - 0.6, 0.96 - 0.6]) / TEMPERATURE
    wanted = (1 + margins.exp()).log().mean().item()
    assert contrastive_loss(vectors, keys).item() == pytest.approx(wanted, rel=1e-4)


def test_the_recipe_learns_a_domain_and_leaves_the_lower_layers_alone():
    lines = ["[room+ The room was good].", "[food- bad food] but [room- a bad room].", "very ."]
    rows = [parse_line(line, "train") for line in lines]
    wordings, tuner = {"room": ["room"], "food": ["food"]}, tiny_tuner()
    public, own = ([Domain(name, wordings, rows)] for name in ("public", "written"))
    aspects = AspectObjective(tuner, public, own, {"public": 100, "written": 100})
    frozen = tuner.network.encoder.layers[0].state_dict()
    before = {name: weight.clone() for name, weight in frozen.items()}
    start_projections(tuner, public + own)
    fit(GeneralTask(tuner, [aspects], aspects.habit), Schedule(epochs=50, learning_rate=1e-2))
    seen = tuner.read(split([row.text for row in rows]), list(wordings))
    mentioned = strongest(seen.reading.mention, seen.text) > 0
    assert mentioned.tolist() == [[True, False], [True, True], [False, False]]
    assert all(torch.equal(before[name], frozen[name]) for name in frozen)


def test_a_written_line_gives_labels_and_spans():
    row = parse_line("[seat.tight- No room] but [seat+,crew~ soft].", "train")
    assert row.text == "No room but soft."
    assert row.labels == {"seat": "mixed", "seat.tight": "negative", "crew": "neutral"}
    assert row.evidence == {"seat": [[0, 7], [12, 16]], "seat.tight": [[0, 7]], "crew": [[12, 16]]}


def test_written_sentences_use_only_their_own_domains_aspects():
    domains = list(written())
    assert {row.split for domain in domains for row in domain.rows} == {"train", "dev", "test"}
    for domain in domains:
        assert {aspect for row in domain.rows for aspect in row.labels} <= set(domain.wordings)


@pytest.mark.parametrize(
    ("line", "span", "written", "kinds"),
    [
        ("[bed- Hard bed.] [view+ Fine view.]", (0, 9), True, {"problem", "request", "displeased"}),
        ("[bed- Hard bed.] [view+ Fine view.]", (10, 20), True, {"praise", "pleased"}),
        ("[bed- Hard bed.] [view+ Fine view.]", (0, 20), True, set()),
        ("We came by car. [all+ Go there!]", (16, 25), True, {"pleased"}),
        ("We came by car. [all+ Go there!]", (0, 15), True, set()),
        ("We came by car.", (0, 15), True, {"other"}),
        ("We came by car.", (0, 15), False, set()),
    ],
)
def test_a_passages_kind_comes_from_the_spans_that_it_holds(line, span, written, kinds):
    assert passage_kinds(parse_line(line, "train"), *span, alone=False, written=written) == kinds


def test_a_written_review_gives_its_text_and_a_span_for_each_tag():
    found = parse_review("We came. [a,P Too small] really.", {"a": "hotels/a", "P": "other"})
    assert found == ("We came. Too small really.", [(9, 18, "hotels/a"), (9, 18, "other")])


def test_every_tag_of_the_written_reviews_is_in_the_catalogue():
    assert all(census.statements for census in written_reviews())


def test_a_step_of_contrasts_holds_each_claim_with_the_others_of_its_subject():
    subjects = list(written_subjects())
    (step,) = ContrastObjective(None, subjects, 1).steps(np.random.default_rng(0))
    (examples,) = step.args
    drawn = set(examples)
    met = [[bool(drawn.intersection(claim)) for claim in subject] for subject in subjects]
    whole = [own for own in met if all(own)]
    assert len(whole) >= 3
    assert sum(map(len, whole)) * TEXTS_A_CLAIM == len(examples)
