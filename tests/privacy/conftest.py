from tests.support.kb_fixtures import cluster, db, db_address

__all__ = ["cluster", "db", "db_address"]
