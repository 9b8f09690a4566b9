#pragma once

namespace rankfold {

// Hadoop frames Snappy and LZ4 in blocks of its own.
enum class Codec { none, gzip, zlib, bzip2, xz, zstd, hadoop_snappy, hadoop_lz4 };

}  // namespace rankfold
