#include "libcore/dialect/site/grid.h"

#include "libcore/base/display.h"
#include "libcore/base/text.h"

#define NARROWEST_CUT 4

static const struct {
	const char *left, *between, *right;
} borders[] = {
	[GRID_PLAIN] = { "", "  ", "" },
	[GRID_RULED] = { "", " ", "" },
	[GRID_DIVIDED] = { "", " | ", "" },
	[GRID_BOXED] = { "| ", " | ", " |" },
};

struct layout {
	struct buf *out;
	const struct grid *grid;
	const struct terminal *terminal;
	int *widths;
};

void grid_column(struct grid *grid, const char *heading, int style, int padded_width)
{
	struct buf shown = { .arena = grid->arena };

	display_escaped(&shown, heading);
	list_add(grid->arena, &grid->columns,
		 (struct grid_column){ buf_text(&shown), style, padded_width });
}

void grid_coloured(struct grid *grid, const char *text, enum colour colour)
{
	struct buf shown = { .arena = grid->arena };

	if (!grid->columns.n)
		return;
	int style = grid->columns.at[grid->cells.n % grid->columns.n].style;
	text = text_or(text, style & GRID_QUOTED ? "" : "-");
	if (style & (GRID_PHRASE | GRID_QUOTED))
		display_escaped(&shown, text);
	else
		display_cell(&shown, text, 0, CELL_WHOLE);
	list_add(grid->arena, &grid->cells, (struct grid_cell){ buf_text(&shown), colour });
}

void grid_cell(struct grid *grid, const char *text)
{
	grid_coloured(grid, text, COLOUR_NONE);
}

void grid_caption(struct grid *grid, const char *text)
{
	list_add(grid->arena, &grid->captions,
		 (struct grid_caption){ arena_printf(grid->arena, "%s", text), grid->cells.n });
}

static int quotes_width(int style)
{
	return style & GRID_QUOTED ? 2 : 0;
}

static int content_width(const struct grid *grid, size_t column)
{
	const struct grid_column *about = &grid->columns.at[column];
	int width = display_width(about->heading);

	for (size_t i = column; i < grid->cells.n; i += grid->columns.n) {
		int needed = display_width(grid->cells.at[i].text) + quotes_width(about->style);

		width = needed > width ? needed : width;
	}
	return width;
}

static int total_width(const struct layout *layout)
{
	const struct grid *grid = layout->grid;
	int total = (int)(strlen(borders[grid->form].left) + strlen(borders[grid->form].right) +
			  strlen(borders[grid->form].between) * (grid->columns.n - 1));

	for (size_t i = 0; i < grid->columns.n; i++)
		total += layout->widths[i];
	return total;
}

static bool narrow_widest(struct layout *layout)
{
	int *widest = NULL;

	for (size_t i = 0; i < layout->grid->columns.n; i++) {
		const struct grid_column *column = &layout->grid->columns.at[i];
		int *width = &layout->widths[i];

		if (column->style & (GRID_CUT | GRID_CUT_FRONT) &&
		    *width > NARROWEST_CUT + quotes_width(column->style) &&
		    *width > display_width(column->heading) && (!widest || *width > *widest))
			widest = width;
	}
	if (widest)
		--*widest;
	return widest;
}

static void choose_widths(struct layout *layout)
{
	const struct grid *grid = layout->grid;
	int limit = layout->terminal->width;

	for (size_t i = 0; i < grid->columns.n; i++)
		layout->widths[i] = content_width(grid, i);
	while (limit && total_width(layout) > limit && narrow_widest(layout))
		continue;
	for (size_t i = 0; i < grid->columns.n; i++)
		while (layout->widths[i] < grid->columns.at[i].padded_width &&
		       (!limit || total_width(layout) < limit))
			layout->widths[i]++;
}

static const char *cut(struct arena *arena, const char *text, int width, int style)
{
	int left = display_width(text), used = 0;
	const char *at = text;

	if (left <= width)
		return text;
	if (style & GRID_CUT_FRONT) {
		while (left >= width)
			left -= character_width(utf8_next(&at));
		return arena_printf(arena, "*%s", at);
	}
	for (const char *next = at; (used += character_width(utf8_next(&next))) < width;)
		at = next;
	return arena_printf(arena, "%.*s*", (int)(at - text), text);
}

static void print_cell(const struct layout *layout, size_t column, struct grid_cell cell)
{
	static const char *const codes[] = {
		[COLOUR_GREEN] = "32", [COLOUR_YELLOW] = "33", [COLOUR_RED] = "31"
	};
	const struct grid *grid = layout->grid;
	struct buf *out = layout->out;
	bool is_last = column + 1 == grid->columns.n;
	bool is_right = grid->columns.at[column].style & GRID_RIGHT;
	size_t padding = (size_t)(layout->widths[column] - display_width(cell.text));

	buf_puts(out, column ? borders[grid->form].between : borders[grid->form].left);
	if (is_right)
		buf_fill(out, ' ', padding);
	if (cell.colour && layout->terminal->colour)
		buf_printf(out, "\033[%sm%s\033[0m", codes[cell.colour], cell.text);
	else
		buf_puts(out, cell.text);
	if (!is_right && (!is_last || grid->form == GRID_BOXED))
		buf_fill(out, ' ', padding);
	if (is_last)
		buf_printf(out, "%s\n", borders[grid->form].right);
}

static void print_rule(const struct layout *layout)
{
	if (layout->grid->form == GRID_RULED) {
		buf_fill(layout->out, '-', (size_t)total_width(layout));
		buf_char(layout->out, '\n');
	} else if (layout->grid->form == GRID_BOXED) {
		for (size_t i = 0; i < layout->grid->columns.n; i++) {
			buf_char(layout->out, '+');
			buf_fill(layout->out, '-', (size_t)layout->widths[i] + 2);
		}
		buf_puts(layout->out, "+\n");
	}
}

void grid_print(struct buf *out, const struct grid *grid, const struct terminal *terminal)
{
	size_t count = grid->columns.n, caption = 0;
	struct layout layout = { out, grid, terminal,
				 arena_alloc(grid->arena, count, sizeof *layout.widths) };

	if (!count || !layout.widths)
		return;
	choose_widths(&layout);
	print_rule(&layout);
	for (size_t i = 0; i < count; i++)
		print_cell(&layout, i, (struct grid_cell){ grid->columns.at[i].heading });
	print_rule(&layout);
	for (size_t i = 0; i < grid->cells.n; i++) {
		struct grid_cell cell = grid->cells.at[i];
		int style = grid->columns.at[i % count].style;

		while (caption < grid->captions.n && grid->captions.at[caption].before_cell == i)
			terminal_wrap(out, terminal, grid->captions.at[caption++].text, 0);
		cell.text = cut(grid->arena, cell.text,
				layout.widths[i % count] - quotes_width(style), style);
		if (style & GRID_QUOTED)
			cell.text = arena_printf(grid->arena, "\"%s\"", cell.text);
		print_cell(&layout, i % count, cell);
	}
	if (grid->cells.n)
		print_rule(&layout);
}

void terminal_wrap(struct buf *out, const struct terminal *terminal, const char *text, int hanging)
{
	struct buf shown = { .arena = out->arena };
	int used = 0;

	display_escaped(&shown, text);
	for (const char *at = buf_text(&shown); at[strspn(at, " ")];) {
		size_t blanks = strspn(at, " "), length = strcspn(at + blanks, " ");
		const char *word = arena_text(out->arena, at + blanks, length);
		int width = display_width(word);

		at += blanks + length;
		if (used && terminal->width && used + (int)blanks + width > terminal->width) {
			buf_char(out, '\n');
			blanks = (size_t)hanging;
			used = 0;
		}
		buf_fill(out, ' ', blanks);
		buf_puts(out, word);
		used += (int)blanks + width;
	}
	buf_char(out, '\n');
}
