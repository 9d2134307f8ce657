"""act list"""

from actcli.cli.output import OutputOptions, open_output
from actcli.curves.reports.catalogue import catalogue_report


def command(out: OutputOptions) -> None:
    """List the functions.

    \b
      act list
      act list --format json
    """
    open_output(out).report(catalogue_report())
