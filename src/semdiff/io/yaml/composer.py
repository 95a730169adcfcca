"""Builds ruamel.yaml's nodes from the events of libyaml, which parses several times as fast.

PyYAML's binding is used because that of ruamel.yaml has no wheel for Python 3.15. PyYAML implements
YAML 1.1, so only its events are read, and the tags are resolved by the rules of YAML 1.2.
"""

from collections.abc import Iterator
from itertools import batched
from typing import Any

import yaml
from ruamel.yaml import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.resolver import VersionedResolver

_RESOLVER = VersionedResolver(version=(1, 2))


def compose_document(text: str) -> Node:
    """Return the root node of `text`, without source positions.

    Raises:
        ValueError: libyaml rejects `text`, or it does not contain exactly one document.
        KeyError: An alias has no anchor.
        RecursionError: `text` is nested too deeply.
    """
    events: Iterator[Any] = yaml.parse(text, yaml.CBaseLoader)
    anchors: dict[str | None, Node] = {}

    def compose_nodes() -> Iterator[Node]:
        """Yield the nodes up to the end of the current collection or stream."""
        for event in events:
            node: Node
            if isinstance(event, yaml.ScalarEvent):
                tag = _resolve_tag(ScalarNode, event)
                node = anchors[event.anchor] = ScalarNode(tag, event.value)
            elif isinstance(event, yaml.MappingStartEvent):
                node = anchors[event.anchor] = MappingNode(_resolve_tag(MappingNode, event), [])
                node.value += batched(compose_nodes(), 2, strict=True)
            elif isinstance(event, yaml.SequenceStartEvent):
                node = anchors[event.anchor] = SequenceNode(_resolve_tag(SequenceNode, event), [])
                node.value += compose_nodes()
            elif isinstance(event, yaml.AliasEvent):
                node = anchors[event.anchor]
            elif isinstance(event, yaml.CollectionEndEvent):
                return
            else:
                continue
            yield node

    try:
        [root] = compose_nodes()
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from error
    return root


def _resolve_tag(node_type: type[Node], event: Any) -> Any:
    if event.tag not in (None, "!"):
        return event.tag
    return _RESOLVER.resolve(node_type, getattr(event, "value", None), event.implicit)
