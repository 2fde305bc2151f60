"""The dbt project: staging, intermediate and mart SQL."""
