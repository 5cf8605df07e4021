"""Use cases of packs: `builder` builds one from `sources`, and `downloads` installs one from a file or a URL."""
