"""A document together with its data: what the API, the data panels and the report all start from."""
