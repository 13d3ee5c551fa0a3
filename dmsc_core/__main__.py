from dmsc_core.cli import main

main()
