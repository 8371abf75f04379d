// Preloaded into a program, this cuts its power at its CUT_AT-th pwrite. Each sector
// written since its file's last fsync is then kept, lost or scrambled, by CUT_SEED.
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SECTOR = 512 };

// Newest first. The descriptor is a copy, and stays open.
static struct unsynced {
	struct unsynced *older;
	ino_t file;
	int fd;
	off_t at;
	size_t size;
	char before[];
} *newest;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long writes;

static ino_t file_of(int fd) {
	struct stat status;
	return fstat(fd, &status) == 0 ? status.st_ino : 0;
}

static void cut(void) {
	srand(atoi(getenv("CUT_SEED")));
	for (struct unsynced *w = newest; w; w = w->older) {
		for (size_t from = 0; from < w->size; from += SECTOR) {
			size_t size = w->size - from < SECTOR ? w->size - from : SECTOR;
			int fate = rand() % 4;
			if (fate == 0)
				memset(w->before + from, rand(), size);
			if (fate < 2)
				syscall(SYS_pwrite64, w->fd, w->before + from, size, w->at + from);
		}
	}
	kill(getpid(), SIGKILL);
}

ssize_t pwrite64(int fd, const void *data, size_t size, off_t at) {
	pthread_mutex_lock(&lock);
	struct unsynced *w = calloc(1, sizeof *w + size);
	*w = (struct unsynced){newest, file_of(fd), dup(fd), at, size};
	syscall(SYS_pread64, fd, w->before, size, at);
	newest = w;
	ssize_t written = syscall(SYS_pwrite64, fd, data, size, at);
	if (++writes == atol(getenv("CUT_AT")))
		cut();
	pthread_mutex_unlock(&lock);
	return written;
}

int fsync(int fd) {
	pthread_mutex_lock(&lock);
	ino_t file = file_of(fd);
	for (struct unsynced **w = &newest; *w;) {
		if ((*w)->file == file)
			*w = (*w)->older;
		else
			w = &(*w)->older;
	}
	pthread_mutex_unlock(&lock);
	return 0;
}

int fdatasync(int fd) { return fsync(fd); }
