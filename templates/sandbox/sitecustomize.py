# An overlay refuses to rename a folder that was there before, as if it were on another disk. `mv` knows the way round.
import errno
import os


def _moving_folders(rename):
    def move(src, dst, **options):
        try:
            rename(src, dst, **options)
        except OSError as error:
            if error.errno != errno.EXDEV or options or not os.path.isdir(src):
                raise
            if os.spawnlp(os.P_WAIT, "mv", "mv", "-T", "--", os.fsdecode(src), os.fsdecode(dst)) != 0:
                raise

    return move


os.rename = _moving_folders(os.rename)
os.replace = _moving_folders(os.replace)
