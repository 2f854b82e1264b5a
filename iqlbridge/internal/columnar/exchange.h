// The SQLite driver crosses between Go and C several times for each value. These
// functions move whole batches instead, in both directions.
#include <stdint.h>

typedef struct sqlite3 sqlite3;
typedef struct sqlite3_stmt sqlite3_stmt;

// The driver links SQLite in, but does not export its header.
int sqlite3_prepare_v2(sqlite3 *, const char *, int, sqlite3_stmt **, const char **);
int sqlite3_column_count(sqlite3_stmt *);
int sqlite3_stmt_status(sqlite3_stmt *, int, int);
int sqlite3_finalize(sqlite3_stmt *);
void sqlite3_interrupt(sqlite3 *);
const char *sqlite3_errmsg(sqlite3 *);

enum { KIND_NULL, KIND_INTEGER, KIND_REAL, KIND_TEXT };
// BATCH_ROWS is no power of two, or the columns of a batch would compete for the same lines of the cache.
enum { MOST_INPUTS = 256, BATCH_ROWS = 500 };
enum { FETCH_MORE, FETCH_DONE, FETCH_FAILED };

// input is what the virtual table shows. The bits of a text are its offset in text and its length, 32 for each.
typedef struct {
	int64_t rows;
	const uint8_t *kinds[MOST_INPUTS];
	const uint64_t *bits[MOST_INPUTS];
	const char *text;
} input;

// batch is some rows of a result. kinds and bits have room for BATCH_ROWS of each column in turn.
typedef struct {
	int rows, columns;
	uint8_t *kinds;
	uint64_t *bits;
	// The offsets of its texts start at text_base, and must not pass text_limit.
	char *text;
	uint64_t text_base, text_length, text_capacity, text_limit;
	// unfit is set by a value that cannot be held.
	int unfit;
} batch;

typedef struct {
	input input;
	batch batch;
} exchange;

// exchange_open defines a virtual table with the columns c0, c1 and so on, which shows the input. It also defines
// a function that adds its arguments to the batch as a row, and is true once that is full, and a check
// that gives its first argument back, or makes the batch unfit if that is as far from 0 as the second. SQLite frees the exchange.
exchange *exchange_open(sqlite3 *db, const char *table_name, const char *function_name, const char *check_name);

// exchange_fetch fills the batch with the rows of a statement or, if by_function is set, lets the statement do so.
int exchange_fetch(sqlite3_stmt *statement, batch *into, int by_function);
