#include "spool/seat.h"

#include "libcore/base/clock.h"
#include "libcore/base/codec.h"
#include "libcore/base/lock.h"
#include "libcore/base/procfs.h"
#include "libcore/base/text.h"

#include <unistd.h>

/* One length byte and the note, written in place at once. */
#define NOTE_SIZE 256

SCHEMA(seat_note, VALUE(1, seat_note, pid), VALUE(2, seat_note, born), VALUE(3, seat_note, version),
       VALUE(4, seat_note, boot_id), VALUE(5, seat_note, alive_ns),
       VALUE(6, seat_note, pass_began_ns), VALUE(7, seat_note, last_pass),
       VALUE(8, seat_note, left), VALUE(9, seat_note, pass_took_ns));

const char *seat_path(struct arena *arena, const char *spool_folder)
{
	return arena_printf(arena, "%s/sched.lock", spool_folder);
}

bool seat_open(struct arena *arena, const char *spool_folder, int *fd, struct error *err)
{
	const char *path = seat_path(arena, spool_folder);

	return arena_check(arena, err) && lock_open(path, fd, err);
}

const char *seat_bell(struct arena *arena, const char *spool_folder)
{
	return arena_printf(arena, "%s/sched.bell", spool_folder);
}

struct seat_note seat_read(struct arena *arena, int fd)
{
	char *stored = arena_alloc(arena, NOTE_SIZE, 1);
	struct seat_note note;
	struct error ignored;

	if (!stored || pread(fd, stored, NOTE_SIZE, 0) != NOTE_SIZE ||
	    !codec_decode(arena, &seat_note_schema,
			  (struct bytes){ stored + 1, (unsigned char)*stored }, &note, &ignored))
		codec_clear(&seat_note_schema, &note);
	return note;
}

void seat_write(struct arena *arena, int fd, const struct seat_note *note)
{
	struct buf encoded = { .arena = arena };
	char stored[NOTE_SIZE] = { 0 };

	codec_encode(&encoded, &seat_note_schema, note);
	if (arena->exhausted || encoded.size >= NOTE_SIZE)
		return;
	stored[0] = (char)encoded.size;
	memcpy(stored + 1, buf_text(&encoded), encoded.size);
	BEST_EFFORT(pwrite(fd, stored, sizeof stored, 0));
}

int64_t seat_age(struct arena *arena, const struct seat_note *note, int64_t moment_ns)
{
	if (!moment_ns || !text_is(note->boot_id, procfs_boot_id(arena)))
		return INT64_MAX;
	return (clock_boot_ns() - moment_ns) / 1000000000;
}
