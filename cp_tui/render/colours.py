"""The colour of each series in a plot. It depends on the name alone, so a model has one colour everywhere."""

import zlib

# From the palettes of Okabe and Ito and of Paul Tol, which are made for colour blindness.
_BLUE, _VERMILION, _GREEN = "#0072B2", "#D55E00", "#009E73"
_BY_NAME = {
    "bilstm": _BLUE,
    "bert": _VERMILION,
    "roberta": _GREEN,
    "modernbert": "#CC79A7",
    "ensemble": "#E69F00",
    "gpt2": "#56B4E9",
    "adapter": "#AA4499",
    "large-roberta": "#117733",
    "large-modernbert": "#882255",
    "ensemble-large": "#999933",
    "xlmr": "#44AA99",
    "minilm": "#CC6677",
    # A labelling's plots have these in place of models.
    "export": _BLUE,
    "file": _VERMILION,
    "estimate": _GREEN,
    # So do a training run's curves.
    "loss": "#CC79A7",
    "word accuracy": _GREEN,
    "tag accuracy": "#999933",
}
_FOR_OTHER_NAMES = ("#7B5EA7", "#8C6D31", "#EE3377", "#5F7F8F", "#66A61E", "#CC3311", "#6677DD", "#B8A000")
REFERENCE = "#808080"
EVERY = (*dict.fromkeys(_BY_NAME.values()), *_FOR_OTHER_NAMES)
DISTINCT = (_BLUE, _VERMILION, _GREEN, "#CC79A7", "#999933", "#44AA99", "#7B5EA7", "#EE3377")  # for a list of labels


def colour_of(name: str) -> str:
    """Two of a user's own models may get the same colour, so drawers also give each series a marker."""
    if name in _BY_NAME:
        return _BY_NAME[name]
    checksum = zlib.crc32(name.encode(errors="replace"))  # Unlike hash(), it is the same in every process.
    return _FOR_OTHER_NAMES[checksum % len(_FOR_OTHER_NAMES)]
