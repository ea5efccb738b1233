"""python -m campaign PART [--seed S] [--count N] [--jobs J]. The exit status is 1 if anything was found."""

import argparse
import sys
from importlib import import_module

PARTS = {
    "claims": (100_000, "generated claims, through every method, against independent oracles"),
    "parsers": (100_000, "mutated and generated inputs, through every reader"),
    "certificates": (10_000, "corrupted certificates, through recheck"),
    "faults": (1000, "bugs planted in a copy of the package, against the tests"),
}


def main(arguments=None):
    parser = argparse.ArgumentParser(prog="python -m campaign", description="Tries to make uatproof lie.")
    parts = parser.add_subparsers(dest="part", required=True)
    for name, (count, summary) in PARTS.items():
        part = parts.add_parser(name, help=summary, description=summary)
        part.add_argument("--seed", type=int, default=0)
        part.add_argument("--count", type=int, default=count, help=f"the most trials to make (default {count:,})")
        part.add_argument("--jobs", type=int, default=1, help="processes")
        part.add_argument("--start", type=int, default=0, help="the first index; with --count 1, repeats that trial")
        part.add_argument("--only", default="", metavar="TEXT", help="keep to the kinds whose name has this text")
    options = vars(parser.parse_args(arguments))
    return int(import_module(f"campaign.{options.pop('part')}").run(**options) > 0)


if __name__ == "__main__":
    sys.exit(main())
