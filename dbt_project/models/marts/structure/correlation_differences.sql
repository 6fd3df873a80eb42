{{ with_precisions(ref('int_correlation_differences')) }}
