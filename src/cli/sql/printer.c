#include "cli/sql/printer.h"

#include "base/csv.h"
#include "base/decimal.h"
#include "base/progress.h"
#include "cli/table.h"

#include <stdio.h>

/* Appends a number, or a blob as SQL writes one. */
static void add_literal(struct text *text, struct sql_value value) {
    if (value.type == SQL_INTEGER) {
        char digits[DECIMAL_MAX_BYTES];
        text_append(text, digits, (size_t)(decimal_put_integer(digits, value.integer) - digits));
    } else if (value.type == SQL_REAL) {
        text_add(text, format_double(value.real).text);
    } else if (value.type == SQL_BLOB) {
        text_add(text, "X'");
        for (size_t i = 0; i < value.length; i++) {
            text_format(text, "%02X", (unsigned char)value.bytes[i]);
        }
        text_add(text, "'");
    }
}

static void begin_table(struct sql_receiver *receiver, const struct sql_result_column *columns,
                        size_t count) {
    struct sql_printer *printer = (struct sql_printer *)receiver;
    printer->table = count ? table_create(0) : NULL;
    for (size_t i = 0; i < count; i++) {
        bool is_number = columns[i].type == SQL_INTEGER || columns[i].type == SQL_REAL;
        table_column(printer->table, columns[i].name, is_number ? ALIGN_RIGHT : ALIGN_LEFT);
    }
}

static void add_table_row(struct sql_receiver *receiver, const struct sql_value *cells,
                          size_t count) {
    struct sql_printer *printer = (struct sql_printer *)receiver;
    for (size_t i = 0; i < count; i++) {
        printer->line.count = 0;
        if (cells[i].type == SQL_NULL) {
            text_add(&printer->line, "NULL");
        } else if (cells[i].type == SQL_TEXT) {
            text_add_printable(&printer->line, cells[i].bytes, cells[i].length);
        } else {
            add_literal(&printer->line, cells[i]);
        }
        table_text(printer->table, text_string(&printer->line));
    }
}

/* NULL is an empty cell, and an empty text is quoted. */
static void add_csv_cell(struct text *line, struct sql_value cell, bool is_last) {
    if (cell.type != SQL_TEXT) {
        add_literal(line, cell);
    } else if (cell.length == 0) {
        text_add(line, "\"\"");
    } else {
        csv_add_text(line, cell.bytes, cell.length);
    }
    text_append(line, is_last ? "\n" : ",", 1);
    if (is_last) {
        fwrite(line->items, 1, line->count, stdout);
        line->count = 0;
    }
}

static void begin_csv(struct sql_receiver *receiver, const struct sql_result_column *columns,
                      size_t count) {
    struct sql_printer *printer = (struct sql_printer *)receiver;
    progress_finish();
    for (size_t i = 0; i < count; i++) {
        add_csv_cell(&printer->line, sql_text(columns[i].name), i + 1 == count);
    }
}

static void add_csv_row(struct sql_receiver *receiver, const struct sql_value *cells,
                        size_t count) {
    struct sql_printer *printer = (struct sql_printer *)receiver;
    for (size_t i = 0; i < count; i++) {
        add_csv_cell(&printer->line, cells[i], i + 1 == count);
    }
}

static void begin_json(struct sql_receiver *receiver, const struct sql_result_column *columns,
                       size_t count) {
    struct sql_printer *printer = (struct sql_printer *)receiver;
    printer->json = invocation_json(printer->invocation);
    json_begin_array(printer->json, "columns");
    for (size_t i = 0; i < count; i++) {
        json_string(printer->json, NULL, columns[i].name);
    }
    json_end_array(printer->json);
    json_begin_array(printer->json, "rows");
}

static void add_json_cell(struct sql_printer *printer, struct sql_value cell) {
    printer->line.count = 0;
    switch (cell.type) {
    case SQL_NULL:
        json_null(printer->json, NULL);
        break;
    case SQL_INTEGER: /* json_int() would take the least integer for an unknown */
        add_literal(&printer->line, cell);
        json_raw(printer->json, NULL, text_string(&printer->line));
        break;
    case SQL_REAL:
        json_double(printer->json, NULL, cell.real);
        break;
    case SQL_TEXT:
        json_bytes(printer->json, NULL, cell.bytes, cell.length);
        break;
    case SQL_BLOB:
        add_literal(&printer->line, cell);
        json_string(printer->json, NULL, text_string(&printer->line));
        break;
    }
}

static void add_json_row(struct sql_receiver *receiver, const struct sql_value *cells,
                         size_t count) {
    struct sql_printer *printer = (struct sql_printer *)receiver;
    json_break_line(printer->json);
    json_begin_array(printer->json, NULL);
    for (size_t i = 0; i < count; i++) {
        add_json_cell(printer, cells[i]);
    }
    json_end_array(printer->json);
}

struct sql_printer sql_printer_start(struct invocation *invocation, enum sql_style style) {
    static const struct sql_receiver receivers[] = {
        [SQL_AS_TABLE] = {begin_table, add_table_row},
        [SQL_AS_CSV] = {begin_csv, add_csv_row},
        [SQL_AS_JSON] = {begin_json, add_json_row},
    };
    return (struct sql_printer){.receiver = receivers[style], .invocation = invocation};
}

void sql_printer_finish(struct sql_printer *printer) {
    if (printer->table) {
        table_print(printer->table);
    }
    if (printer->json) {
        json_end_array(printer->json);
    }
    text_free(&printer->line);
}
