package columnar

// #include <stdlib.h>
// #include "exchange.h"
import "C"

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/mattn/go-sqlite3"
)

// ErrUnfit says that some rows cannot be held: they are too many or too wide, or have a BLOB or too long a number.
var ErrUnfit = errors.New("the rows cannot be held in memory")

// Store runs queries on one SQLite connection, and holds the texts of the columns that they give.
// Nothing else may use the connection during a call, and a connection serves only its latest Store.
type Store struct {
	// Steps counts the instructions that SQLite has run for it.
	Steps int

	db    *C.sqlite3
	input *C.input
	batch *C.batch
	text  []byte
	room  int
}

const (
	tableName    = "bloodline_input"
	functionName = "bloodline_keep"
	// Bounded is a function of a store's queries. Bounded(x, 10) is x, and ends the query with ErrUnfit unless -10 < x < 10.
	Bounded = "bloodline_bounded"
)

// NewStore starts a store that may keep so many bytes, at most 2 GB.
func NewStore(conn *sql.Conn, room int) (*Store, error) {
	s := &Store{text: []byte{0}, room: room} // SQLite takes a text at a nil address for NULL
	err := conn.Raw(func(driver any) error {
		sqlite, ok := driver.(*sqlite3.SQLiteConn)
		if !ok {
			return errors.New("the connection is not to SQLite")
		}
		handle := reflect.ValueOf(sqlite).Elem().FieldByName("db") // the driver has no method that gives it
		if handle.Kind() != reflect.Pointer {
			return errors.New("this version of the SQLite driver hides its connection")
		}
		s.db = (*C.sqlite3)(handle.UnsafePointer())
		return nil
	})
	if err != nil {
		return nil, err
	}
	table, function, check := C.CString(tableName), C.CString(functionName), C.CString(Bounded)
	defer C.free(unsafe.Pointer(table))
	defer C.free(unsafe.Pointer(function))
	defer C.free(unsafe.Pointer(check))
	opened := C.exchange_open(s.db, table, function, check)
	if opened == nil {
		return nil, s.failure()
	}
	s.input, s.batch = &opened.input, &opened.batch
	return s, nil
}

func (s *Store) failure() error { return errors.New(C.GoString(C.sqlite3_errmsg(s.db))) }

// Fits reports whether there is room for so many values.
func (s *Store) Fits(values int) bool { return SizeOf(values) <= s.room }

// Room is the bytes that may still be kept.
func (s *Store) Room() int { return s.room }

// Reserve takes bytes from the room that is left, or returns ErrUnfit.
func (s *Store) Reserve(bytes int) error {
	if bytes > s.room {
		return ErrUnfit
	}
	s.room -= bytes
	return nil
}

// KeepText gives the Bits of a Text, or returns ErrUnfit.
func (s *Store) KeepText(text []byte) (bits uint64, err error) {
	if len(text) > s.room {
		return 0, ErrUnfit
	}
	bits = uint64(len(s.text))<<32 | uint64(len(text))
	s.keepText(text)
	return bits, nil
}

// Inherit lets a new store read the columns of an earlier one.
func (s *Store) Inherit(earlier *Store) { s.text = slices.Clip(earlier.text) }

// Input is columns that a query reads as a table.
type Input struct {
	Rows    int
	Names   []string
	Columns []Column
	// Groups, if it is set, ascends. Grouping by it then needs no sort.
	Groups *Column
}

// The columns that an Input has beside its own. Position counts its rows from 0.
const (
	Position = "input_position"
	Group    = "input_group"
)

// Select is the query that gives the input's columns under their names.
func (in Input) Select() string {
	items := []string{"rowid AS " + Position, "c" + strconv.Itoa(C.MOST_INPUTS-1) + " AS " + Group}
	for i, name := range in.Names {
		items = append(items, "c"+strconv.Itoa(i)+" AS "+name)
	}
	return "SELECT " + strings.Join(items, ", ") + " FROM " + tableName
}

// Query gives all the columns of a query, which may read an input by its Select. The number of rows that it expects is only a hint.
func (s *Store) Query(ctx context.Context, query string, in Input, expected int) ([]Column, error) {
	var result []Column
	err := s.run(ctx, query, in, 0, s.appendingTo(&result, expected))
	return result, err
}

// Read gives what Scan passes on, all at once.
func (s *Store) Read(ctx context.Context, table string, expressions []string, expected int) ([]Column, error) {
	var result []Column
	err := s.Scan(ctx, table, expressions, s.appendingTo(&result, expected))
	return result, err
}

func (s *Store) appendingTo(result *[]Column, expected int) func([]Column) error {
	return func(batch []Column) error {
		if !s.Fits(len(batch) * expected) {
			return ErrUnfit
		}
		for i, column := range batch {
			if i == len(*result) {
				*result = append(*result, Empty(expected))
			}
			longer := (*result)[i].Append(column)
			(*result)[i], expected = longer, max(expected, longer.Len())
		}
		return nil
	}
}

// MostScanned is how many expressions Scan takes, since a function of SQLite has no more arguments.
const MostScanned = 1000

// Scan passes on some expressions for each row of a table, always in the same order, in one batch or more. The columns
// of a batch are overwritten by the next. It is quicker than a query, which would stop for each row.
func (s *Store) Scan(ctx context.Context, table string, expressions []string, each func([]Column) error) error {
	if len(expressions) > MostScanned {
		return ErrUnfit
	}
	query := "SELECT 1 FROM " + table + " NOT INDEXED WHERE " + functionName + "(" + strings.Join(expressions, ", ") + ")"
	return s.run(ctx, query, Input{}, len(expressions), each)
}

// run passes on the rows of a query, or else those that it gives to the function, which have so many arguments.
func (s *Store) run(ctx context.Context, query string, in Input, arguments int, each func([]Column) error) error {
	if len(in.Columns) >= C.MOST_INPUTS {
		return ErrUnfit
	}
	var pins runtime.Pinner
	defer pins.Unpin()
	s.show(in, &pins)
	defer func() { *s.input = C.input{} }()
	defer s.interruptWhenDone(ctx)()

	text := C.CString(query)
	defer C.free(unsafe.Pointer(text))
	var statement *C.sqlite3_stmt
	if C.sqlite3_prepare_v2(s.db, text, -1, &statement, nil) != 0 { //nolint:gocritic // it sees what cgo generates
		return cmp.Or(ctx.Err(), s.failure())
	}
	defer func() {
		const virtualMachineSteps = 4
		s.Steps += int(C.sqlite3_stmt_status(statement, virtualMachineSteps, 0))
		C.sqlite3_finalize(statement)
	}()
	return s.fetch(ctx, statement, arguments, each)
}

// show puts an input where the virtual table reads it.
func (s *Store) show(in Input, pins *runtime.Pinner) {
	put := func(i int, c Column) {
		if in.Rows == 0 {
			return
		}
		kinds, bits := &c.Kinds[:in.Rows:c.Len()][0], &c.Bits[:in.Rows:c.Len()][0] // C would read beyond a short column
		pins.Pin(kinds)
		pins.Pin(bits)
		s.input.kinds[i], s.input.bits[i] = (*C.uint8_t)(kinds), (*C.uint64_t)(bits)
	}
	for i, c := range in.Columns {
		put(i, c)
	}
	if in.Groups != nil {
		put(C.MOST_INPUTS-1, *in.Groups)
	}
	pins.Pin(&s.text[0])
	s.input.text = (*C.char)(unsafe.Pointer(&s.text[0]))
	s.input.rows = C.int64_t(in.Rows)
}

// interruptWhenDone returns a function that ends the watch, after which the connection may be closed.
func (s *Store) interruptWhenDone(ctx context.Context) func() {
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		C.sqlite3_interrupt(s.db)
		close(interrupted)
	})
	return func() {
		if !stop() {
			<-interrupted
		}
	}
}

func (s *Store) fetch(ctx context.Context, statement *C.sqlite3_stmt, arguments int, each func([]Column) error) error {
	columns := make([]Column, cmp.Or(arguments, int(C.sqlite3_column_count(statement))))
	buffer := NewColumn(C.BATCH_ROWS * max(1, len(columns)))
	var pins runtime.Pinner
	defer pins.Unpin()
	pins.Pin(&buffer.Kinds[0])
	pins.Pin(&buffer.Bits[0])
	batch := s.batch
	batch.columns, batch.kinds, batch.bits = C.int(len(columns)), (*C.uint8_t)(&buffer.Kinds[0]), (*C.uint64_t)(&buffer.Bits[0])
	defer func() {
		C.free(unsafe.Pointer(batch.text))
		*batch = C.batch{}
	}()
	for status := C.int(C.FETCH_MORE); status == C.FETCH_MORE && ctx.Err() == nil; {
		batch.text_base, batch.text_limit = C.uint64_t(len(s.text)), C.uint64_t(len(s.text)+s.room)
		status = C.exchange_fetch(statement, batch, C.int(arguments))
		if batch.unfit != 0 {
			return ErrUnfit
		}
		if status == C.FETCH_FAILED {
			return cmp.Or(ctx.Err(), s.failure())
		}
		s.keepText(unsafe.Slice((*byte)(unsafe.Pointer(batch.text)), batch.text_length))
		for i := range columns {
			start := i * C.BATCH_ROWS
			end := start + int(batch.rows)
			columns[i] = Column{Kinds: buffer.Kinds[start:end], Bits: buffer.Bits[start:end]}
		}
		if err := each(columns); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// Join writes the values of each row one after another, with a text in place of NULL. None may be a Real.
func (s *Store) Join(rows int, columns []Column, separator, null string) (Column, error) {
	joined := NewColumn(rows)
	var text []byte
	for row := range rows {
		text = text[:0]
		for i := range columns {
			if i > 0 {
				text = append(text, separator...)
			}
			switch c := &columns[i]; c.Kinds[row] {
			case Null:
				text = append(text, null...)
			case Text:
				text = append(text, s.bytes(c.Bits[row])...)
			default:
				text = strconv.AppendInt(text, c.Int(row), 10)
			}
		}
		bits, err := s.KeepText(text)
		if err != nil {
			return Column{}, err
		}
		joined.Kinds[row], joined.Bits[row] = Text, bits
	}
	return joined, nil
}

func (s *Store) keepText(text []byte) {
	if len(s.text)+len(text) > cap(s.text) { // append would grow it by only a quarter, and so copy it far more often
		s.text = slices.Grow(s.text, len(s.text)+len(text))
	}
	s.text = append(s.text, text...)
	s.room -= len(text)
}
