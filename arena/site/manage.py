"""Django's own commands, as in: ARENA_DATA=DIR python -m arena.site.manage check --deploy"""

import os

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "arena.site.settings"
    execute_from_command_line()
