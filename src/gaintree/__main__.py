"""`python -m gaintree`."""

from gaintree.cli.main import main

if __name__ == "__main__":
    main(prog_name="gaintree")
