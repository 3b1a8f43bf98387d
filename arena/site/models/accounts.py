"""Who visitors are."""

from typing import ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.core.validators import RegexValidator
from django.db import models
from django.utils import timezone


class User(AbstractBaseUser):
    username = models.CharField(
        max_length=40,
        unique=True,
        validators=[RegexValidator(r"^\w[\w.@+-]*\Z", "Use letters, digits and . @ + - _, starting with a letter.")],
    )
    is_organiser = models.BooleanField(default=False)

    USERNAME_FIELD = "username"
    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()

    @classmethod
    def normalize_username(cls, username: str) -> str:
        return super().normalize_username(username).strip().casefold()


class Token(models.Model):
    """For the API."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=80)
    hash = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(default=timezone.now)


class Ticket(models.Model):
    """A link that works once: to set a user's password or, with no user, to make the first organiser."""

    user = models.ForeignKey(User, models.CASCADE, null=True)
    hash = models.CharField(max_length=64, unique=True)
    expires = models.DateTimeField()


class Attempt(models.Model):
    """Something that is throttled."""

    key = models.CharField(max_length=64, db_index=True)
    expires = models.DateTimeField(db_index=True)
