"""The work written up: the report, and scripts that repeat it. (`dagstudio.report` is the function.)"""
