/*
 * usage: mpirun ./a.out [SHELL-TEXT]
 * Each rank sends its host's name to every other, and rank 0 prints them in order.
 * Then each becomes a shell that runs the text, with its rank as $0.
 */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MOST_RANKS 16
#define NAME_SIZE MPI_MAX_PROCESSOR_NAME

static void require(int condition, const char *what)
{
	if (!condition) {
		perror(what);
		exit(1);
	}
}

/*
 * Over TCP, MPICH 4.0 hangs in MPI_Finalize if one rank gets there while another is still inside
 * an earlier call. So the ranks meet at a file first, to which each adds a byte.
 */
static void meet(const char *path, int size)
{
	int fd = open(path, O_WRONLY | O_APPEND);

	require(fd >= 0 && write(fd, "", 1) == 1, path);
	while (lseek(fd, 0, SEEK_END) < size)
		usleep(2000);
	close(fd);
}

/* In one write: MPICH takes the buffer off stdout, and other ranks' lines would cut into this one.
 */
static void print_hosts(char names[][NAME_SIZE], int count)
{
	static char line[MOST_RANKS * NAME_SIZE];
	size_t length = 0;

	for (int i = 0; i < count; i++) {
		size_t size = strnlen(names[i], NAME_SIZE - 1);

		memcpy(line + length, names[i], size);
		length += size;
		line[length++] = i + 1 < count ? ' ' : '\n';
	}
	require(write(STDOUT_FILENO, line, length) == (ssize_t)length, "output");
}

int main(int argc, char **argv)
{
	static char sent[MOST_RANKS][NAME_SIZE], received[MOST_RANKS][NAME_SIZE];
	char meeting[] = "meeting.XXXXXX", number[16];
	int rank, size, length;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	if (size > MOST_RANKS)
		MPI_Abort(MPI_COMM_WORLD, 1);
	require(rank > 0 || close(mkstemp(meeting)) == 0, meeting);
	MPI_Bcast(meeting, sizeof meeting, MPI_CHAR, 0, MPI_COMM_WORLD);
	for (int i = 0; i < size; i++)
		MPI_Get_processor_name(sent[i], &length);
	MPI_Alltoall(sent, NAME_SIZE, MPI_CHAR, received, NAME_SIZE, MPI_CHAR, MPI_COMM_WORLD);
	meet(meeting, size);
	MPI_Finalize();

	if (rank == 0)
		print_hosts(received, size);
	require(snprintf(number, sizeof number, "%d", rank) > 0, "rank");
	if (argc > 1)
		require(execl("/bin/sh", "sh", "-c", argv[1], number, NULL) == 0, "/bin/sh");
	return 0;
}
