"""Finds private keys in text. A header counts only with key material, so code that parses keys has none."""

import base64
import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from agent_server.lazy_regex import lazy_regex

if TYPE_CHECKING:
    from re2 import _Regexp

MAX_MATCH_BYTES = 8192  # No match is longer, so a search in pieces that overlap by this much misses none.

_HEADER_AT_START = lazy_regex(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*-----BEGIN [A-Z0-9 ]*PRIVATE KEY")
# The ends of the headers of PEM, OpenSSH, PGP, SSH2, OpenVPN and PuTTY keys, each after a literal to find.
_HEADERS = {
    b"PRIVATE KEY": lazy_regex(rb"BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"),
    b"BEGIN OpenVPN ": lazy_regex(rb"BEGIN OpenVPN [\w -]{1,30}?-----"),
    b"Private": lazy_regex(rb"Private-Lines: ?\d{1,3}"),
}
_BODY_BYTES = 1500
_GAP_BYTES = 300
_ESCAPED_NEWLINE = lazy_regex(rb"\\+[nrt]|\\+u000[adAD]|&#x?\w{1,2};|<br ?/?>|`n")
_ARMOR_FIELD = lazy_regex(rb"(?:Proc-Type|DEK-Info|Version|Comment|Subject|Charset|Hash): [^\n]*\n")
_NEXT_LINE = lazy_regex(rb"\s*(?=[a-z]{0,60}[A-Z0-9])[A-Za-z0-9+/]{16}")
_LONG_RUN = lazy_regex(rb"[A-Za-z0-9+/]{40,}")


def _base64_forms(text: bytes) -> Iterator[bytes]:
    """What is sure to appear when `text` is encoded, for each of its three possible alignments."""
    for shift in range(3):
        whole_groups = text[shift:][: (len(text) - shift) // 3 * 3]
        yield base64.b64encode(whole_groups)


# Keys that are known by their own shape, each after a literal to find.
_SHAPES = {
    # A whole PEM file in base64, as in a kubeconfig or a Kubernetes secret.
    **{
        form: lazy_regex(re.escape(form) + rb"[A-Za-z0-9+/\s]{60}")
        for form in _base64_forms(b" PRIVATE KEY-----")
    },
    # PKCS #8, PKCS #1 and OpenSSH keys without their header.
    b"IBADANBgkqhkiG9w0BAQEFAASC": lazy_regex(rb"IBADANBgkqhkiG9w0BAQEFAASC[A-Za-z0-9+/]{30}"),
    b"IBAAKCA": lazy_regex(rb"MII[A-Za-z0-9+/]{3}IBAAKCA[A-Za-z0-9+/]{40}"),
    b"b3BlbnNzaC1rZXktdjEAAAAA": lazy_regex(rb"b3BlbnNzaC1rZXktdjEAAAAA[A-Za-z0-9+/]{40}"),
    b"AGE-SECRET-KEY-1": lazy_regex(rb"AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    # Google's credentials file for a user has this where a service account's has a key.
    b'"1//': lazy_regex(rb'"refresh_token\\?"\s{0,9}:\s{0,9}\\?"1//[\w-]{40}'),
    # WireGuard's and BIND's files.
    b"Private": lazy_regex(
        rb"Private(?:Key|Exponent) {0,9}[=:] {0,9}[A-Za-z0-9+/]{43}(?:=|[A-Za-z0-9+/]{21})"
    ),
    b"</InverseQ>": lazy_regex(rb"<InverseQ>[A-Za-z0-9+/=\s]{40,2000}</InverseQ>"),  # .NET's XML
}
_JWK_PRIVATE_PART = lazy_regex(rb'"d\\?"\s{0,9}:\s{0,9}\\?"[\w-]{43}')
_JWK_BYTES = 4000
_JWK_FIELD = b'"kty'
_LITERALS = {*_HEADERS, *_SHAPES, _JWK_FIELD}
_LONG_TEXT_BYTES = 128 * 1024
# PEM and PGP wrap a key at 64 characters, and OpenSSH at 70. A diff puts a plus before each line.
# A SHA-384 digest is as long, but says what it is.
_LINE_OR_PUBLIC_BLOCK = lazy_regex(
    r"-----BEGIN (?![A-Z0-9 ]*PRIVATE)(?P<public>[A-Z0-9 ]{1,40})-----[^-]{0,20000}+-----END (?P=public)"
    r"|(?<![\w+/.])(?<!sha384-)\+?[A-Za-z0-9+/]{64}(?:[A-Za-z0-9+/]{6})?(?![\w+/=(]|\.\w)"
)


def starts_with_key_header(text: bytes) -> bool:
    return _HEADER_AT_START.match(text) is not None


def has_private_key(text: bytes) -> bool:
    # Looking for a literal is many times faster than running a regex, and nearly always settles it.
    if len(text) > _LONG_TEXT_BYTES and not _any_literal().search(text):
        return False
    present = {literal for literal in _LITERALS if literal in text}
    return (
        any(_SHAPES[literal].search(text) for literal in present & _SHAPES.keys())
        or any(
            _starts_with_key_material(text[header.end() : header.end() + _BODY_BYTES])
            for literal in present & _HEADERS.keys()
            for header in _HEADERS[literal].finditer(text)
        )
        or _has_private_jwk(text)
    )


def without_key_lines(text: str, replacement: str) -> str:
    """Replaces what could be a line from the middle of a key, as a search prints it without the header."""

    def replace(found: re.Match[str]) -> str:
        return replacement if not found["public"] and _is_mixed(found[0]) else found[0]

    return _LINE_OR_PUBLIC_BLOCK.sub(replace, text)


def _is_mixed(line: str) -> bool:
    """Hex digits and long names fail this, and so does about one line of a key in 100,000."""
    return not line.isalpha() and min(sum(map(str.isupper, line)), sum(map(str.islower, line))) >= 10


@cache
def _any_literal() -> "_Regexp[bytes]":
    """RE2 finds them all in one pass, which repays loading it only for long text."""
    import re2

    return re2.compile(b"|".join(map(re.escape, _LITERALS)))


def _starts_with_key_material(body: bytes) -> bool:
    body = _ESCAPED_NEWLINE.sub(b"\n", body.partition(b"---END")[0]).replace(b"\\/", b"/")
    body = _ARMOR_FIELD.sub(b"", body)
    # In source code and logs, quotes and prefixes stand between the lines of a key.
    runs = (run[0] for run in _LONG_RUN.finditer(body) if run.start() < _GAP_BYTES)
    return bool(_NEXT_LINE.match(body)) or any(map(_looks_random, runs))


def _looks_random(run: bytes) -> bool:
    """Base64 has about two capitals in five letters. Long names and paths have far fewer."""
    return 4 * sum(map(str.isupper, run.decode())) >= len(run)


def _has_private_jwk(text: bytes) -> bool:
    return _JWK_FIELD in text and any(
        _JWK_FIELD in text[max(part.start() - _JWK_BYTES, 0) : part.end() + _JWK_BYTES]
        for part in _JWK_PRIVATE_PART.finditer(text)
    )
