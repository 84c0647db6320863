"""The text of a PDF that Qt wrote, as a reader's search would find it."""

import re
import zlib


def pages_of(path):
    """The characters of each page, without white space."""
    objects = dict(re.findall(rb"(?s)(\d+) 0 obj(.*?)endobj", path.read_bytes()))

    def referred(holder, key):
        content = objects[re.search(key + rb" (\d+) 0 R", holder)[1]]
        stream = content.partition(b"stream\n")[2]
        return zlib.decompressobj().decompress(stream) if b"FlateDecode" in content else stream

    def characters(font):
        table = {}
        for first, codes in re.findall(
            rb"<(\w{4})> <\w{4}> (\[[^\]]*\]|<\w+>)", referred(font, b"/ToUnicode")
        ):
            for glyph, code in enumerate(re.findall(rb"\w+", codes), int(first, 16)):
                table[glyph] = chr(int(code, 16))
        return table

    fonts = {number: characters(content) for number, content in objects.items() if b"/ToUnicode" in content}
    pages = []
    for page in (content for content in objects.values() if re.search(rb"/Type /Page\b", content)):
        text, font = "", {}
        for number, glyph in re.findall(rb"/F(\d+) \S+ Tf|<(\w{4})> Tj", referred(page, b"/Contents")):
            font = fonts[number] if number else font
            text += font.get(int(glyph, 16), "") if glyph else ""
        pages.append("".join(text.split()))
    return pages
