from docs.screenshots.reader import Reader


def follow(reader: Reader) -> None:
    reader.double_click((120, 250))
    reader.type("Drug")
    reader.drag(reader.rim("Drug"), (520, 250))
    reader.type("Recovery")
    reader.double_click((320, 100))
    reader.type("Severity")
    reader.drag(reader.rim("Severity"), "Drug")
    reader.drag(reader.rim("Severity"), "Recovery")
    for name, key in (("Drug", "E"), ("Recovery", "O")):
        reader.point(name)
        reader.press(key)
    reader.picture("tutorial-confounded")
    reader.push("Adjust for Severity")
    reader.drag(reader.rim("Drug"), (320, 400))
    reader.type("Check-up")
    reader.drag(reader.rim("Recovery"), "Check-up")
    reader.point("Check-up")
    reader.press("A")
    reader.push("Stop adjusting for Check-up")
    reader.menu("File", "Simulate")
    reader.task("Estimate")
    reader.picture("tutorial-estimate")
    reader.task("Check")
    reader.settle()
