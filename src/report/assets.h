/* The page, with its style and scripts, before and after its data. embed.cmake defines these. */
#ifndef ETCH_REPORT_ASSETS_H
#define ETCH_REPORT_ASSETS_H

extern const unsigned char report_page_head[];
extern const unsigned char report_page_tail[];

#endif
