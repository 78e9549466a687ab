"""`python -m locative` is the command line."""

from locative.cli import main

main()
