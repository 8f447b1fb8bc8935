"""The model.json of earlier releases, and the checksums that their models go by.

A checksum never changes, since studies, certificates, stored calibrations and other models all quote it.
"""

from collections.abc import Mapping
from typing import Any

# These shipped models' model.json has been rewritten. Each hash of today's files maps to the model's first checksum.
_FIRST_CHECKSUMS = {
    "1c80fa8f3c6f57d05ab6": "8b42bcc3f668182dba26",  # bert
    "26c8eb1a6cfcb095891e": "cc646f273cdf5d07bfa2",  # bert-genre
    "5f32e252da17dca79852": "3de672f14abd09320eb7",  # bert-next-sentence
    "36d630bb86d49efaea6f": "6e4e3d3e252cd78bc919",  # bert-span
    "57dc7eed12a1edd568f1": "9eb6691af2e57519c676",  # bilstm
    "4463d3afba91dfef5ce9": "4302a95a69d3ab946d8a",  # ensemble
    "5f8a2121efb18b4e9b27": "7114bd23cdfd4b91ccd3",  # gpt2
    "bf78f34d2dfb46092844": "c233942723a9bf87830f",  # gpt2-next-sentence
    "e091edf047d676250b02": "edb0d6cfe248446946f3",  # modernbert
    "499e04290facdae0203d": "59e5f7bc6366cd05b2ac",  # roberta
    "1789176ebf03813eecd0": "8cd78ae785fa10d0b650",  # xlmr
}
# Releases 0.2 and 0.3 held such a mapping in this field of model.json, as their kept copies and bundles still do.
OWN_MAPPING = "released_as"


def upgraded(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the fields with those that release 0.1 did not write."""
    return {"text_preparation": 1, "corpus": "brown", **fields}


def is_hashed_whole(fields: Mapping[str, Any]) -> bool:
    """Release 0.1 wrote no format, and hashed model.json byte for byte, so that any edit makes another model."""
    return "format" not in fields


def first_checksum(found: str, fields: Mapping[str, Any]) -> str:
    """Returns the checksum of a model whose files have the hash `found`. Any change to them ends the mapping."""
    known = _FIRST_CHECKSUMS | fields.get(OWN_MAPPING, {})
    return known.get(found, found)
