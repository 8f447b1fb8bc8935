"""English contractions, which count as words. Possessives are not among them."""

_NEGATED = "are could did does do had has have is might must need ought should was were would"
_IRREGULAR = {"ain't": "is", "can't": "can", "shan't": "shall", "won't": "will"}
_HOSTS = {
    "m": "i",
    "re": "you we they who",
    "ve": "i you we they who could might must should would",
    "ll": "i you he she it we they that there who",
    "d": "i you he she it we they that there who",
    "s": "he she it that there here what who where how let",
}

# This maps each contraction to the word that it is built on. Stored weights follow this order.
CONTRACTIONS = {
    **{f"{verb}n't": verb for verb in _NEGATED.split()},
    **_IRREGULAR,
    **{f"{host}'{ending}": host for ending, hosts in _HOSTS.items() for host in hosts.split()},
}
