"""This package has the site's pages. `urls.py` gives each its address, and the templates are in `templates/site/`.

- For anyone: `public.py` (the ladder, rules, kits and versions), `matches.py`, `finals.py` and `practice.py`.
- For entrants: `accounts.py` (signing up and in) and `entrants.py` (a team and its uploads).
- For organisers: `overview.py` (the whole site), `organisers.py` (one competition and its teams), `people.py` (its
  class list), `planning.py` (its final) and `erasing.py`.
- For all views: `guards.py` says who may open a page, `shown.py` holds a form to the values that its page showed,
  `errors.py` answers refusals and failures, and `helpers.py` draws pages and files.

A view refuses a request by raising `Refused`, which the middleware turns into a notice or a page.
"""
