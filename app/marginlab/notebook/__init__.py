"""The live board as a Jupyter widget, and a classifier as a Plotly figure. Only `widget` needs the extra."""
