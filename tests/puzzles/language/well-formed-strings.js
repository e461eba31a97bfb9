console.log(JSON.stringify(['a\uD83Db', '\uDE00', '😀'].map((text) => text.toWellFormed())));
