package dev.pubsub.live;

import com.mongodb.MongoBulkWriteException;
import com.mongodb.MongoCommandException;
import com.mongodb.MongoException;
import com.mongodb.MongoWriteException;

/** Tells what a failed write may have done. */
final class Failures {
    private Failures() {}

    /** True of a plain refusal: the server has stopped, and the document that it refused is unchanged. */
    static boolean isFinal(RuntimeException failure) {
        if (failure instanceof MongoBulkWriteException bulk) {
            return bulk.getWriteConcernError() == null;
        }
        // The subclasses of a command's exception are about failovers, which leave the outcome open.
        return failure instanceof MongoWriteException
                || failure.getClass() == MongoCommandException.class
                || !(failure instanceof MongoException);
    }
}
