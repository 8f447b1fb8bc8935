"""Real models that a test process loads once, instead of once for each command."""

from cp_tui.predictors.core.lexicon import Lexicon
from cp_tui.predictors.core.model import Model


class LoadedModels:
    """Keeps the predictors and lexicons from folders that no test changes. Any other model is loaded as usual."""

    def __init__(self, *folders):
        self._folders = [folder.resolve() for folder in folders]
        self._predictors = {}
        self._lexicons = {}

    def _is_fixed(self, folder):
        return any(map(folder.is_relative_to, self._folders))

    def lend(self, patch):
        load_predictor, load_lexicon = Model._load, Lexicon.load

        def predictor(model):
            if model.catalog.wanted_device != "cpu" or not self._is_fixed(model.folder):
                return load_predictor(model)
            key = model.folder, model.fingerprint
            if key not in self._predictors:
                self._predictors[key] = load_predictor(model)
            return self._predictors[key]

        def lexicon(folder, tags):
            if not self._is_fixed(folder):
                return load_lexicon(folder, tags)
            if folder not in self._lexicons:
                self._lexicons[folder] = load_lexicon(folder, tags)
            return self._lexicons[folder]

        patch.setattr(Model, "_load", predictor)
        patch.setattr(Lexicon, "load", lexicon)
