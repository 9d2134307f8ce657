"""act list"""

from actcli.cli import options as o
from actcli.cli.output import Output
from actcli.present.listing import catalogue_report


def command(path: o.Destination = None, format_name: o.Format = None) -> None:
    """List the functions.

    \b
      act list
      act list --format json
    """
    Output(path, format_name).report(catalogue_report())
