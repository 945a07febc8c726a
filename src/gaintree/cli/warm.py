"""`gaintree warm`."""

import click

from gaintree.cli.terminal import terminal


@click.command()
def warm() -> None:
    """Compile everything now, so that no later run waits. Run it when building an image."""
    with terminal() as shown:
        from gaintree import warming

        warming.warm()
        shown.say("The kernels are compiled.")
