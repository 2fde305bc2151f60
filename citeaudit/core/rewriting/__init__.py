"""The rewriting experiment: does a reference's wording change its chance of selection?"""
