"""All of the KB's SQL, written so that both SQLite and PostgreSQL take it."""
