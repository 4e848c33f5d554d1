/*
 * usage: floor FILE [--helper]
 * The least that a durable submission can cost: a bare process that commits one synced LMDB record,
 * itself or through one helper process.
 */
#include <lmdb.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int commit_one_record(const char *path)
{
	char text[] = "record";
	MDB_val key = { sizeof text, text }, value = key;
	MDB_env *env;
	MDB_txn *txn;
	MDB_dbi dbi;

	return mdb_env_create(&env) || mdb_env_open(env, path, MDB_NOSUBDIR, 0600) ||
	       mdb_txn_begin(env, NULL, 0, &txn) || mdb_dbi_open(txn, NULL, 0, &dbi) ||
	       mdb_put(txn, dbi, &key, &value, 0) || mdb_txn_commit(txn);
}

int main(int argc, char **argv)
{
	int status = 0;
	pid_t helper;

	if (argc != 3)
		return argc != 2 || commit_one_record(argv[1]);
	argv[2] = NULL;
	return posix_spawn(&helper, argv[0], NULL, NULL, argv, environ) ||
	       waitpid(helper, &status, 0) != helper || status;
}
