/* The files of the same names in assets/, which the build turns into strings. */
#ifndef DUMP_ASSETS_H
#define DUMP_ASSETS_H

extern const char *const dump_picture_css;
extern const char *const dump_page_css;
extern const char *const dump_page_html;
extern const char *const dump_page_index_js;
extern const char *const dump_page_js;
extern const char *const dump_page_findings_js;

#endif
