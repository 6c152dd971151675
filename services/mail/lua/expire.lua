-- Deletes a mail whose time is up. The ledger burns its parcel by itself. Arguments: uid, mail id.

remove(...)
