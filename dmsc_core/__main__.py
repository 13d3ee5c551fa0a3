from dmsc_core.cli import run_process

run_process()
