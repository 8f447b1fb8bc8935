"""Reading the models that earlier releases wrote. No other code here knows their ways.

A model's folder may be read-only, and its checksum is a hash of its files. So nothing is rewritten: each part is
upgraded as it is read.
"""
