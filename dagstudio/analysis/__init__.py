"""One object for a document and its open question. Every front end asks it, and it holds the only cache."""
