"""The kinds of answer that `label` collects, each in a folder. `kind_folders` finds their parts by the files' names."""
