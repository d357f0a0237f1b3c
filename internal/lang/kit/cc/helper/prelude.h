/* What woven code needs from the fork server. */
#ifdef __cplusplus
extern "C" {
#endif

/* Programs redefine "int", so woven code does not spell it. */
typedef int darn_int;

/* The variant that this process runs. */
extern darn_int darn_variant;
/* How many rival conditions still agree with the running one. */
extern darn_int darn_watching;
/* One byte for each coverage probe. */
extern volatile char *darn_hits;

/* Takes the value of a condition, and returns 1 to have it evaluated for the next rival. */
darn_int darn_again(darn_int *value);
/* Serves requests, and returns only in a child that must run the program. */
void darn_serve(void);
/* Ends a child without running static destructors. */
void darn_finish(darn_int status);

#ifdef __cplusplus
}
#endif
