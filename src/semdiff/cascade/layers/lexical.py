"""The lexical layer: passes two texts that have the same claims in the same words.

The claims are matched when the pair is created, since the structural rules use the result too.
"""

from semdiff.cascade.layer import LEXICAL, STRUCTURAL, LayerResult
from semdiff.cascade.pair import TextPair
from semdiff.cascade.rules.sources import find_changed_sources
from semdiff.cascade.rules.step_order import find_exact_order_change


class LexicalLayer:
    name = LEXICAL

    def evaluate(self, pair: TextPair) -> LayerResult:
        if STRUCTURAL not in pair.options.layer_names:
            difference = find_changed_sources(pair, self.name)
            if difference := difference or find_exact_order_change(pair, self.name):
                return difference
        return None if pair.changed_directions else pair.accept(self.name)
