exports_files(["fwi.py"])
