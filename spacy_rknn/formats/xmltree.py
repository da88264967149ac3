"""XML without entities or external references, with the line of every element."""

from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from ..errors import RknnError
from .sources import MAX_DEPTH, read_bytes

_WHERE = " where"  # not a name that an attribute can have


class _Builder(TreeBuilder):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        self.depth = 0
        self.parser: Any = DefusedXMLParser(target=self)

    def start(self, tag: str, attrs: dict[str, str]) -> Element:  # type: ignore[override]
        where = f"{self.path}, line {self.parser.parser.CurrentLineNumber}"
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise RknnError(
                f"{where}: the XML is nested more than {MAX_DEPTH} deep. Check that it is the "
                "right file."
            )
        return super().start(tag, attrs | {_WHERE: where})

    def end(self, tag: str) -> Element:
        self.depth -= 1
        return super().end(tag)


def read_xml(path: Path, root: str) -> Element:
    """The file's outermost element, which must be named `root`."""
    parser = _Builder(path).parser
    data = read_bytes(path)
    try:
        parser.feed(data)
        element = parser.close()
    except RknnError:
        raise
    except DefusedXmlException as error:
        raise RknnError(
            f"{path} declares XML entities, which are not read. Write out their values and "
            "remove the declarations."
        ) from error
    except (ParseError, LookupError, ValueError) as error:
        raise RknnError(
            f"{path} is not well-formed XML ({error}). Check the format, or export it again."
        ) from error
    if element.tag != root:
        raise RknnError(f"{path} starts with <{element.tag}>, not <{root}>. Check the format.")
    return element


def place(element: Element) -> str:
    return element.attrib[_WHERE]


def attribute(element: Element, name: str) -> str:
    if name not in element.attrib:
        raise RknnError(f"{place(element)}: <{element.tag}> has no attribute {name}. Add it.")
    return element.attrib[name]
