"""The errors that reach users."""


class DmscError(Exception):
    """A problem the user can fix. The message names the cause and the fix, in plain text."""


class InputError(DmscError):
    """A file or an option cannot be used as given."""


class ModelError(DmscError):
    """A model is missing, damaged, too new or of the wrong kind."""


class StorageError(DmscError):
    """Something could not be saved or opened on disk."""


class DmscWarning(UserWarning):
    """Something that the user should know of a result."""
