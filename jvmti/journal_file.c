/* The journal's file, and the lock that orders its events. */
#include "common/file.h"
#include "common/host.h"
#include "jvmti/recorder.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <unistd.h>

enum { FLUSH_AT = 256 << 10 };

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static br_buf pending, marker;
static int journal = -1;

void ag_lock(void) {
    pthread_mutex_lock(&lock);
}

void ag_unlock(void) {
    pthread_mutex_unlock(&lock);
}

/* After a failure nothing more is written, so the journal lacks its end and supports no claim. */
static void flush(void) {
    if (pending.failed || !br_fd_write(journal, br_buf_view(&pending))) {
        close(journal);
        journal = -1;
    }
    pending.len = 0;
}

void ag_journal_add(idx_event event) {
    if (journal < 0) return;
    idx_journal_write(&pending, &event);
    /* A failure, and which test is running, must outlive a JVM that is killed next. */
    bool is_urgent = event.type == IDX_START || event.type == IDX_OPEN || event.type >= IDX_TROUBLE ||
                     (event.type == IDX_OUTCOME && event.detail == IDX_FAILED);
    if (is_urgent || pending.len > FLUSH_AT || pending.failed) flush();
}

void ag_journal(idx_event event) {
    ag_lock();
    ag_journal_add(event);
    ag_unlock();
}

void ag_trouble(const char *why) {
    if (!atomic_exchange(&ag.in_trouble, true)) ag_journal((idx_event){.type = IDX_TROUBLE, .name = br_str_of(why)});
}

bool ag_journal_open(void) {
    br_buf path = {0};
    br_buf_printf(&path, "%s/journal-%020" PRIu64 "-%ld", br_buf_cstr(&ag.folder), br_now_micros(), (long)getpid());
    journal = open(br_buf_cstr(&path), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    /* By this a JVM that a test starts knows that it is not a test JVM. */
    br_buf_printf(&marker, "%s/pid-%ld", br_buf_cstr(&ag.folder), (long)getpid());
    if (journal >= 0 && link(br_buf_cstr(&path), br_buf_cstr(&marker)) != 0) marker.len = 0;
    br_buf_dispose(&path);
    char *home = NULL;
    if (AG_JVMTI(GetSystemProperty, "java.home", &home))
        ag_journal((idx_event){.type = IDX_START, .name = br_str_of(home)});
    ag_release(home);
    return journal >= 0;
}

void ag_journal_close(void) {
    ag_journal_add((idx_event){.type = IDX_END, .detail = ag.exits_badly});
    if (journal >= 0) close(journal);
    journal = -1;
    if (marker.len) unlink(br_buf_cstr(&marker));
    marker.len = 0;
}
