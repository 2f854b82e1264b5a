#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "exchange.h"

// What follows, down to the functions, is the part of SQLite's stable interface that is used here.

typedef struct sqlite3_context sqlite3_context;
typedef struct sqlite3_value sqlite3_value;

enum { SQLITE_OK = 0, SQLITE_NOMEM = 7, SQLITE_ROW = 100, SQLITE_DONE = 101 };
enum { SQLITE_INTEGER = 1, SQLITE_FLOAT = 2, SQLITE_TEXT = 3, SQLITE_NULL = 5 };
enum { SQLITE_UTF8 = 1, SQLITE_DETERMINISTIC = 0x800, SQLITE_DIRECTONLY = 0x80000 };

// table and cursor begin as sqlite3_vtab and sqlite3_vtab_cursor do.
typedef struct {
	const void *module;
	int references;
	char *error;
	const input *input;
} table;

typedef struct {
	table *table;
	int64_t row;
} cursor;

// index_info is the start of sqlite3_index_info.
typedef struct {
	int constraint_count;
	void *constraints;
	int order_count;
	struct {
		int column;
		unsigned char descending;
	} *order;
	void *usage;
	int index_number;
	char *index_text;
	int free_index_text;
	int order_consumed;
} index_info;

// module is version 1 of sqlite3_module.
typedef struct {
	int version;
	void *create;
	int (*connect)(sqlite3 *, void *, int, const char *const *, table **, char **);
	int (*best_index)(table *, index_info *);
	int (*disconnect)(table *);
	void *destroy;
	int (*open)(table *, cursor **);
	int (*close)(cursor *);
	int (*filter)(cursor *, int, const char *, int, sqlite3_value **);
	int (*next)(cursor *);
	int (*eof)(cursor *);
	int (*column)(cursor *, sqlite3_context *, int);
	int (*rowid)(cursor *, int64_t *);
	void *for_writing[7];
} module;

int sqlite3_create_module_v2(sqlite3 *, const char *, const module *, void *, void (*)(void *));
int sqlite3_create_function(sqlite3 *, const char *, int, int, void *, void (*)(sqlite3_context *, int, sqlite3_value **), void *, void *);
void *sqlite3_user_data(sqlite3_context *);
int sqlite3_declare_vtab(sqlite3 *, const char *);
int sqlite3_step(sqlite3_stmt *);
sqlite3_value *sqlite3_column_value(sqlite3_stmt *, int);
int sqlite3_value_type(sqlite3_value *);
int sqlite3_value_bytes(sqlite3_value *);
int64_t sqlite3_value_int64(sqlite3_value *);
double sqlite3_value_double(sqlite3_value *);
const unsigned char *sqlite3_value_text(sqlite3_value *);
void sqlite3_result_int64(sqlite3_context *, int64_t);
void sqlite3_result_double(sqlite3_context *, double);
void sqlite3_result_value(sqlite3_context *, sqlite3_value *);
void sqlite3_result_error(sqlite3_context *, const char *, int);
void sqlite3_result_text(sqlite3_context *, const char *, int, void (*)(void *));

static int connect_table(sqlite3 *db, void *opened, int argc, const char *const *argv, table **result, char **error) {
	char definition[32 + 8 * MOST_INPUTS];
	int length = snprintf(definition, sizeof definition, "CREATE TABLE x (c0");
	for (int i = 1; i < MOST_INPUTS; i++) {
		length += snprintf(definition + length, sizeof definition - length, ", c%d", i);
	}
	snprintf(definition + length, sizeof definition - length, ")");
	int status = sqlite3_declare_vtab(db, definition);
	if (status != SQLITE_OK) {
		return status;
	}
	*result = calloc(1, sizeof(table));
	if (*result == NULL) {
		return SQLITE_NOMEM;
	}
	(*result)->input = &((exchange *)opened)->input;
	return SQLITE_OK;
}

// best_index spares the sort of a query that groups by the last column, whose input must be in that order.
static int best_index(table *t, index_info *info) {
	info->order_consumed = info->order_count == 1 && info->order[0].column == MOST_INPUTS - 1 && !info->order[0].descending;
	return SQLITE_OK;
}

static int disconnect_table(table *t) {
	free(t);
	return SQLITE_OK;
}

static int open_cursor(table *t, cursor **result) {
	*result = calloc(1, sizeof(cursor));
	return *result == NULL ? SQLITE_NOMEM : SQLITE_OK;
}

static int close_cursor(cursor *c) {
	free(c);
	return SQLITE_OK;
}

static int rewind_cursor(cursor *c, int index_number, const char *index_text, int argc, sqlite3_value **argv) {
	c->row = 0;
	return SQLITE_OK;
}

static int next_row(cursor *c) {
	c->row++;
	return SQLITE_OK;
}

static int is_at_end(cursor *c) { return c->row >= c->table->input->rows; }

static int give_rowid(cursor *c, int64_t *result) {
	*result = c->row;
	return SQLITE_OK;
}

static int give_value(cursor *c, sqlite3_context *result, int column) {
	const input *shown = c->table->input;
	if (shown->kinds[column] == NULL) {
		return SQLITE_OK;
	}
	uint64_t bits = shown->bits[column][c->row];
	double real;
	switch (shown->kinds[column][c->row]) {
	case KIND_INTEGER:
		sqlite3_result_int64(result, (int64_t)bits);
		break;
	case KIND_REAL:
		memcpy(&real, &bits, sizeof real);
		sqlite3_result_double(result, real);
		break;
	case KIND_TEXT:
		sqlite3_result_text(result, shown->text + (bits >> 32), (uint32_t)bits, NULL);
		break;
	}
	return SQLITE_OK;
}

static const module input_module = {
	.version = 1,
	.connect = connect_table,
	.best_index = best_index,
	.disconnect = disconnect_table,
	.open = open_cursor,
	.close = close_cursor,
	.filter = rewind_cursor,
	.next = next_row,
	.eof = is_at_end,
	.column = give_value,
	.rowid = give_rowid,
};

// keep_text copies a text to the batch, and returns 0 if there is no room.
static int keep_text(batch *into, sqlite3_value *value, uint64_t *bits) {
	const unsigned char *text = sqlite3_value_text(value);
	uint64_t length = sqlite3_value_bytes(value);
	uint64_t end = into->text_length + length;
	if (text == NULL || into->text_base + end > into->text_limit) {
		return 0;
	}
	if (end >= into->text_capacity) {
		char *larger = realloc(into->text, 2 * end + 1);
		if (larger == NULL) {
			return 0;
		}
		into->text = larger;
		into->text_capacity = 2 * end + 1;
	}
	memcpy(into->text + into->text_length, text, length);
	*bits = (into->text_base + into->text_length) << 32 | length;
	into->text_length = end;
	return 1;
}

// keep_value puts a value in the batch's present row.
static inline void keep_value(batch *into, int column, sqlite3_value *value) {
	uint8_t *kind = &into->kinds[column * BATCH_ROWS + into->rows];
	uint64_t *bits = &into->bits[column * BATCH_ROWS + into->rows];
	double real;
	switch (sqlite3_value_type(value)) {
	case SQLITE_NULL:
		*kind = KIND_NULL;
		*bits = 0;
		break;
	case SQLITE_INTEGER:
		*kind = KIND_INTEGER;
		*bits = sqlite3_value_int64(value);
		break;
	case SQLITE_FLOAT:
		*kind = KIND_REAL;
		real = sqlite3_value_double(value);
		memcpy(bits, &real, sizeof real);
		break;
	case SQLITE_TEXT:
		*kind = KIND_TEXT;
		into->unfit |= !keep_text(into, value, bits);
		break;
	default:
		into->unfit = 1;
	}
}

static void keep_row(sqlite3_context *call, int count, sqlite3_value **values) {
	batch *into = sqlite3_user_data(call);
	if (into->kinds == NULL || count != into->columns || into->rows == BATCH_ROWS) { // the call is not the one of a scan
		return;
	}
	for (int column = 0; column < count; column++) {
		keep_value(into, column, values[column]);
	}
	into->rows++;
	sqlite3_result_int64(call, into->rows == BATCH_ROWS);
}

static void check_bound(sqlite3_context *call, int count, sqlite3_value **values) {
	double number = sqlite3_value_double(values[0]); // which is 0 for NULL
	double bound = sqlite3_value_double(values[1]);
	if (number != 0 && (number >= bound || number <= -bound)) {
		batch *into = sqlite3_user_data(call);
		into->unfit = 1;
		sqlite3_result_error(call, "a number is out of bounds", -1);
		return;
	}
	sqlite3_result_value(call, values[0]);
}

exchange *exchange_open(sqlite3 *db, const char *table_name, const char *function_name, const char *check_name) {
	exchange *opened = calloc(1, sizeof(exchange));
	if (opened == NULL) {
		return NULL;
	}
	if (sqlite3_create_function(db, function_name, -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, &opened->batch, keep_row, NULL, NULL) != SQLITE_OK ||
	    sqlite3_create_function(db, check_name, 2, SQLITE_UTF8 | SQLITE_DIRECTONLY | SQLITE_DETERMINISTIC, &opened->batch, check_bound, NULL, NULL) != SQLITE_OK) {
		free(opened);
		return NULL;
	}
	if (sqlite3_create_module_v2(db, table_name, &input_module, opened, free) != SQLITE_OK) {
		return NULL;
	}
	return opened;
}

int exchange_fetch(sqlite3_stmt *statement, batch *into, int by_function) {
	into->rows = 0;
	into->text_length = 0;
	while (into->rows < BATCH_ROWS) {
		int status = sqlite3_step(statement);
		if (status != SQLITE_ROW) {
			return status == SQLITE_DONE ? FETCH_DONE : FETCH_FAILED;
		}
		if (!by_function) {
			for (int column = 0; column < into->columns; column++) {
				keep_value(into, column, sqlite3_column_value(statement, column));
			}
			into->rows++;
		}
	}
	return FETCH_MORE;
}
