"""`python -m gaintree`."""

from gaintree.cli.main import run

if __name__ == "__main__":
    run()
