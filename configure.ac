dnl After a change here, run autoconf and commit configure too.
AC_INIT([tickq], [0.1.0])
AC_CONFIG_SRCDIR([cmd/qsub.c])

AC_PROG_CC
AC_CHECK_TOOL([AR], [ar], [:])
AS_IF([test "$AR" = :], [AC_MSG_ERROR([ar was not found. Install binutils.])])

AC_MSG_CHECKING([for C11 on Linux, with glibc 2.29 or later])
user_CFLAGS=$CFLAGS
CFLAGS="-std=c11 -D_GNU_SOURCE -Werror=implicit-function-declaration $CFLAGS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <spawn.h>
#include <sys/signalfd.h>]],
    [[posix_spawn_file_actions_t actions;
      return posix_spawn_file_actions_init(&actions) ||
             posix_spawn_file_actions_addchdir_np(&actions, _Generic(0, int: "/"));]])],
  [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])
   AC_MSG_ERROR([tickq needs Linux, glibc 2.29 or later, and gcc or clang; config.log has the details.])])
CFLAGS=$user_CFLAGS

dnl TICKQ_LIBRARY(NAME, HEADER, LIBRARY, FUNCTION, DEBIAN-PACKAGE, FEDORA-PACKAGE)
AC_DEFUN([TICKQ_LIBRARY], [
  found=yes
  AC_CHECK_HEADER([$2], [], [found=no], [/* nothing before it */])
  AC_SEARCH_LIBS([$4], [$3], [], [found=no])
  AS_IF([test $found = no], [AC_MSG_ERROR([$1 was not found.
Install $5 (Debian, Ubuntu) or $6 (Fedora, RHEL), or run ./quickstart.
If it is in a folder of its own, add: CPPFLAGS=-IFOLDER/include LDFLAGS=-LFOLDER/lib])])])

AC_SEARCH_LIBS([exp2], [m])
TICKQ_LIBRARY([The LMDB library], [lmdb.h], [lmdb], [mdb_txn_id], [liblmdb-dev], [lmdb-devel])
TICKQ_LIBRARY([libconfuse 3], [confuse.h], [confuse], [cfg_getnopt], [libconfuse-dev], [libconfuse-devel])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [CHECK_FLAGS="-Werror"])
AC_ARG_ENABLE([fuzzers], [AS_HELP_STRING([--enable-fuzzers], [build for libFuzzer, with the sanitizers; needs CC=clang])])
AS_IF([test "$enable_fuzzers" = yes], [
  AC_MSG_CHECKING([for libFuzzer])
  CFLAGS="-fsanitize=fuzzer $CFLAGS"
  AC_LINK_IFELSE([AC_LANG_SOURCE([[int LLVMFuzzerTestOneInput(void) { return 0; }]])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     AC_MSG_ERROR([libFuzzer was not found. Add CC=clang, and install libclang-rt-dev; or run ./quickstart fuzz.])])
  CFLAGS=$user_CFLAGS
  CHECK_FLAGS="$CHECK_FLAGS -fsanitize=fuzzer-no-link"
  enable_sanitizers=yes])
AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
  [CHECK_FLAGS="$CHECK_FLAGS -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([CHECK_FLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
