/* A virtual thread that outlives a test may serve later ones from inside a method, as in threads.h. */
#ifndef AG_VIRTUAL_THREADS_H
#define AG_VIRTUAL_THREADS_H

/* A test or container starts, so every virtual thread that has run so far is now an old one. Under the lock. */
void ag_virtual_threads_age(void);
/* Journals the project methods in which old ones have resumed since the last call. Under the lock. */
void ag_virtual_threads_journal(void);

#endif
